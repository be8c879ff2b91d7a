# The BioNLP 2013 GE development set from its standoff files, with default settings. Of its ten articles in name order,
# the first seven train, the eighth is dev and the last two are test. The predictions are scored as brat files.
. "$(dirname "$0")/common.sh"

data=$RUNS/data/genia number=0
mkdir -p "$data"/{train,dev,test}
for article in $(basename -a "$DATA"/brat/genia2013/PMC-*.txt | cut -d- -f2 | sort -u); do
  case $((++number)) in 8) split=dev ;; 9 | 10) split=test ;; *) split=train ;; esac
  cp -f "$DATA"/brat/genia2013/PMC-"$article"-* "$data/$split"
done
train genia "$data/train" --dev "$data/dev" --held-out "$data/test"
spare evaluate "$data/test" --model "$RUNS/genia" | tee "$RUNS/genia-test.txt"

rm -rf "$data"/{test.jsonl,predicted.jsonl,predicted}
spare convert "$data/test" -o "$data/test.jsonl"
spare extract "$data/test.jsonl" --detect --model "$RUNS/genia" -o "$data/predicted.jsonl"
spare convert "$data/predicted.jsonl" -o "$data/predicted"
spare evaluate "$data/test" --predictions "$data/predicted"
