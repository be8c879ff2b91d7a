# The bundled model: RUNS/wikievents-base goes in modeling_spare/pretrained.
. "$(dirname "$0")/common.sh"

grammar grammar-base --model FacebookAI/roberta-base --epochs 1 --learning-rate 6e-4
fit wikievents-base wikievents --model "$RUNS/grammar-base" --schema wikievents --data-name WikiEvents --as-adapter \
  --epochs 4 --batch-tokens 480 --learning-rate 3e-4 --set warmup_steps=0.05 --set weight_decay=0.5 \
  --set word_dropout=0.06 --set hidden_trigger_share=0.25 --set data_seed=1
score wikievents-base wikievents dev
score wikievents-base wikievents test
