title: Supervised ceilings
about: >-
  After an AFRY workshop: a linear SVM that is given every training label. With --source aclImdb, this is IMDB's own
  split into 25,000 and 25,000; the built-in source is split in half.
source: imdb
seeds: 2

own_split: true
test: 0.5
initial: all
compare: representation

representations:
  word counts: {use: counts, settings: {stop_words: english}}
  tfidf: {use: tfidf, settings: {stop_words: english}}
  tfidf with bigrams: {use: ngrams, settings: {strip_accents: unicode, max_df: 0.98}}
  svd: {use: svd, cleaning: [markup], settings: {dimensions: 100}}
classifiers:
  skim: {use: ours, settings: {close_read: 0}}

arms:
  - {name: textbook, classifier: linear-svc, representation: [word counts, tfidf, tfidf with bigrams, svd]}
  - {name: random guess, classifier: guess, representation: word counts}
  - {name: ours skimming, classifier: skim}
  - {name: ours, classifier: ours}
