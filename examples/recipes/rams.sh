# RAMS at base size: UD clauses, WikiEvents and GENEVA, then RAMS with windows that hold a whole row.
. "$(dirname "$0")/common.sh"

wikievents_base_0
fit geneva-for-rams geneva --model "$RUNS/wikievents-base-0" --data-name GENEVA --as-adapter --epochs 2 \
  --learning-rate 4e-4 --set hidden_trigger_share=0
fit rams-base rams --model "$RUNS/geneva-for-rams" --schema rams --data-name RAMS --as-adapter --epochs 2 \
  --batch-tokens 640 --learning-rate 4e-4 --set warmup_steps=0.05 --set window_tokens=320 --set context_tokens=90 \
  --set hidden_trigger_share=0
score rams-base rams dev
score rams-base rams test
