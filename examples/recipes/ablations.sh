# The paper's table 4 at base size, on one short schedule. CORPUS=rams gives its other half.
. "$(dirname "$0")/common.sh"

corpus=${CORPUS:-wikievents}
settings=(--model FacebookAI/roberta-base --schema "$corpus" --as-adapter --epochs 2)
[ "$corpus" = rams ] && settings+=(--set window_tokens=320 --set context_tokens=90)
models=()
for part in nothing event_types role_attention prompts encoded_table; do
  without=()
  [ "$part" = nothing ] || without=(--without "$part")
  fit "$corpus-without-$part" "$corpus" "${settings[@]}" "${without[@]}"
  models+=("$RUNS/$corpus-without-$part")
done
python examples/compare_models.py "$RUNS/data/$corpus/test.parquet" "${models[@]}" | tee "$RUNS/$corpus-ablations.md"
