# RAMS at base size, with windows that hold a whole row. Only smoke-tested.
. "$(dirname "$0")/common.sh"

grammar grammar-base FacebookAI/roberta-base
fit rams-base rams --model "$RUNS/grammar-base" --schema rams --data-name RAMS --as-adapter --epochs 3 \
  --batch-tokens 640 --set window_tokens=320 --set context_tokens=90 --set hidden_trigger_share=0
score rams-base rams dev
score rams-base rams test
