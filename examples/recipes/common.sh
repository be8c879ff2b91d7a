# Shared by the recipes. Run them from the repository's root as: bash examples/recipes/NAME.sh DATA RUNS
#   DATA holds the releases, in the folders wikievents, rams, geneva, ud_ewt, phee and brat/genia2013.
#   RUNS gets the Parquet files, the models and their scores. A recipe that was interrupted resumes.
set -euo pipefail
DATA=${1:?give the folder of the releases} RUNS=${2:?give a folder for the results}

# build BUILDER RELEASE: the corpus as Parquet, in RUNS/data/BUILDER
build() {
  [ -f "$RUNS/data/$1/test.parquet" ] || python -m "datasets_scripts.$1" "$DATA/$2" "$RUNS/data/$1"
}

# train NAME DOCUMENTS OPTION...: train RUNS/NAME, unless it is finished
train() {
  [ -f "$RUNS/$1/config.json" ] || spare train "$2" -o "$RUNS/$1" "${@:3}"
}

# stage NAME DOCUMENTS OPTION...: train an adapter that a later run starts from
stage() {
  train "$1" "$2" --no-dev --as-adapter "${@:3}"
}

# grammar NAME OPTION...: a stage on UD clauses, which teaches the decoder and role attention's tagger
grammar() {
  build ud_clauses ud_ewt
  stage "$1" "$RUNS/data/ud_clauses/train.parquet" --schema examples/recipes/ud_clauses.json \
    --data-name "UD English EWT" --batch-tokens 400 --set weight_decay=0.01 --set hidden_trigger_share=0 \
    --set word_dropout=0 "${@:2}"
}

# geneva NAME OPTION...: a stage of one epoch on GENEVA
geneva() {
  build geneva geneva
  stage "$1" "$RUNS/data/geneva/train.parquet" --data-name GENEVA --epochs 1 --set hidden_trigger_share=0 "${@:2}"
}

# fit NAME CORPUS OPTION...: train on a corpus, choosing by dev and keeping test text out
fit() {
  build "$2" "$2"
  local corpus=$RUNS/data/$2
  train "$1" "$corpus/train.parquet" --dev "$corpus/dev.parquet" --held-out "$corpus/test.parquet" "${@:3}"
}

# wikievents NAME START OPTION...: train the adapter RUNS/START further on WikiEvents
wikievents() {
  fit "$1" wikievents --model "$RUNS/$2" --schema wikievents --data-name WikiEvents --as-adapter "${@:3}"
}

# score_wikievents NAME: score dev and test, and put the scores in the model's config
score_wikievents() {
  score "$1" wikievents dev
  score "$1" wikievents test
  python examples/recipes/record_scores.py "$RUNS/$1" "$RUNS"/data/wikievents/{test,dev}.parquet
}

# wikievents_base_0: UD clauses, then WikiEvents. It is one of the bundled model's three runs, and RAMS starts from it.
wikievents_base_0() {
  grammar grammar-base --model FacebookAI/roberta-base --epochs 1 --learning-rate 6e-4
  wikievents wikievents-base-0 grammar-base --epochs 4 --batch-tokens 480 --learning-rate 3e-4 \
    --set warmup_steps=0.05 --set word_dropout=0.06 --set hidden_trigger_share=0.25 --set data_seed=1
}

# average NAME CORPUS RUN...: the mean of several runs' weights, calibrated on dev
average() {
  local runs=("${@:3}")
  [ -f "$RUNS/$1/config.json" ] ||
    python examples/recipes/average_adapters.py "$RUNS/data/$2/dev.parquet" "$RUNS/$1" "${runs[@]/#/$RUNS/}"
}

# score NAME CORPUS SPLIT: every protocol, with plots
score() {
  spare evaluate "$RUNS/data/$2/$3.parquet" --model "$RUNS/$1" --plots "$RUNS/plots/$1-$3" \
    --protocol triggers_given --protocol types_given --protocol end_to_end | tee "$RUNS/$1-$3.txt"
}
