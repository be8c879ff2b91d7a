# WikiEvents at large size: UD clauses, then GENEVA, then WikiEvents.
. "$(dirname "$0")/common.sh"

grammar grammar-large --model FacebookAI/roberta-large --epochs 0.5 --learning-rate 4e-4
geneva geneva-large --model "$RUNS/grammar-large" --learning-rate 3e-4
wikievents wikievents-large geneva-large --epochs 4 --batch-tokens 480 --learning-rate 2.5e-4 \
  --set warmup_steps=0.05 --set word_dropout=0.06 --set hidden_trigger_share=0.25 --set data_seed=1
score_wikievents wikievents-large
