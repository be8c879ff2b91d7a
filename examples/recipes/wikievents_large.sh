# The large model: RUNS/wikievents-large goes in modeling_spare/pretrained. UD clauses, then GENEVA, then WikiEvents,
# whose weights after four and after six epochs are averaged.
. "$(dirname "$0")/common.sh"

grammar grammar-large --model FacebookAI/roberta-large --epochs 0.5 --learning-rate 4e-4
geneva geneva-large --model "$RUNS/grammar-large" --learning-rate 3e-4
shared=(--batch-tokens 480 --set word_dropout=0.06 --set hidden_trigger_share=0.25)
wikievents wikievents-large-0 geneva-large "${shared[@]}" --epochs 4 --learning-rate 2.5e-4 \
  --set warmup_steps=0.05 --set data_seed=1
wikievents wikievents-large-1 wikievents-large-0 "${shared[@]}" --epochs 2 --learning-rate 3e-4 --set data_seed=2
average wikievents-large wikievents wikievents-large-{0,1}
score_wikievents wikievents-large
