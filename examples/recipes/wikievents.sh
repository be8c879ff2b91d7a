# The bundled model: RUNS/wikievents-base goes in modeling_spare/pretrained. Three runs are averaged, and a last gentle
# epoch hides many triggers, since the average is poor at events that are given without one.
. "$(dirname "$0")/common.sh"

wikievents_base_0
geneva geneva-base --model "$RUNS/grammar-base" --learning-rate 4e-4
for seed in 1 2; do
  wikievents "wikievents-base-$seed" geneva-base --epochs 2 --set data_seed="$seed"
done
average wikievents-base-mean wikievents wikievents-base-{0,1,2}
wikievents wikievents-base wikievents-base-mean --epochs 1 --batch-tokens 480 --learning-rate 1.5e-4 \
  --set head_learning_rate=4e-4 --set word_dropout=0.06 --set hidden_trigger_share=0.7 --set data_seed=4
score_wikievents wikievents-base
