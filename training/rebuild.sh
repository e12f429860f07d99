#!/bin/sh
# Rebuilds assets/text-model. See README.md beside this script.
set -eu
wordnet=$(realpath "${1:?usage: rebuild.sh WORDNET_FOLDER [EMOTIONS_FILE]}")
emotions=${2:+$(realpath "$2")}
cd "$(dirname "$0")/.."
mkdir -p training/.cache
npx tsx training/sentences.ts > training/.cache/sentences.txt
python3 training/vectors/distil.py "$wordnet" training/.cache/sentences.txt assets/text-model
npx tsx training/train.ts ${emotions:+--emotions "$emotions"}
