# The paper's table 3 with its own settings, for a GPU: roberta-large split 17/7, fully fine-tuned for 10,000 steps
# on about four windows of 250 words. GRID=1 runs the settings of its section 4.5 instead.
# Only smoke-tested: STEPS=2 on a few documents, and the grid's first setting.
. "$(dirname "$0")/common.sh"

settings=(--model FacebookAI/roberta-large --lora-rank 0 --set decoder_layers=7 --set max_span_words=10
  --set window_tokens=320 --set context_tokens=90 --set word_dropout=0)
for corpus in wikievents rams; do
  if [ -z "${GRID:-}" ]; then
    fit "$corpus-paper" "$corpus" --schema "$corpus" "${settings[@]}" --learning-rate 2e-5 --batch-tokens 1280 \
      --set max_steps="${STEPS:-10000}"
    score "$corpus-paper" "$corpus" test
    continue
  fi
  for rate in 2e-5 3e-5 5e-5; do for windows in 4 8; do for epochs in 2 3 4; do for dropout in 0.05 0.1 0.2; do
    name=$corpus-$rate-$windows-$epochs-$dropout
    fit "$name" "$corpus" --schema "$corpus" "${settings[@]}" --learning-rate "$rate" --epochs "$epochs" \
      --batch-tokens $((320 * windows)) --set dropout="$dropout"
    score "$name" "$corpus" dev
  done; done; done; done
done
