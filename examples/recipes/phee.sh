# PHEE with default settings: all of it, then the first 300 and 50 documents of a fixed shuffle, each from the bundled
# model (warm) and from the plain encoder (cold). Dev is set aside from the training documents, as it is for a user.
. "$(dirname "$0")/common.sh"

mkdir -p "$RUNS/data"
for size in ${SIZES:-all 300 50}; do
  python -c '
import random, sys
lines = open(sys.argv[1], "rb").read().splitlines()
random.Random(0).shuffle(lines)
sys.stdout.buffer.write(b"\n".join(lines if sys.argv[2] == "all" else lines[: int(sys.argv[2])]))
' "$DATA/phee/train.json" "$size" > "$RUNS/data/phee-$size.jsonl"
  for start in ${STARTS:-warm cold}; do
    name=phee-$size-$start model=()
    [ "$start" = warm ] || model=(--model FacebookAI/roberta-base)
    train "$name" "$RUNS/data/phee-$size.jsonl" --held-out "$DATA/phee/test.json" "${model[@]}"
    spare evaluate "$DATA/phee/test.json" --model "$RUNS/$name" | tee "$RUNS/$name-test.txt"
  done
done
