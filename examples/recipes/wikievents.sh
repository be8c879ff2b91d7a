# The bundled model: RUNS/wikievents-base goes in modeling_spare/pretrained. SIZE=large uses roberta-large (not yet run).
. "$(dirname "$0")/common.sh"

size=${SIZE:-base}
grammar "grammar-$size" "FacebookAI/roberta-$size"
fit "wikievents-$size" wikievents --model "$RUNS/grammar-$size" --schema wikievents --data-name WikiEvents --as-adapter \
  --epochs 4 --batch-tokens 480 --learning-rate 3e-4 --set warmup_steps=0.05 --set weight_decay=0.5 \
  --set word_dropout=0.06 --set hidden_trigger_share=0.25 --set data_seed=1
score "wikievents-$size" wikievents dev
score "wikievents-$size" wikievents test
