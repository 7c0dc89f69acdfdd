title: A stream of IMDB reviews
about: >-
  The stream exercise of Shahedi and Giachanou's Utrecht Summer School practical, with all 13 of scikit-activeml's
  stream strategies. The textbook arms refit an RBF Parzen classifier on TF-IDF, from the labels among the last 200
  reviews, and have only their strategy's soft budget. Ours keep to a hard cap.
mode: stream
source: imdb
data: {limit: 10000}
seeds: 3
target: 0.8

reviews: 1000
initial: 10
budget: 0.1
window: 200
smoothing: 50

representations:
  tfidf: {use: tfidf, cleaning: [lower-case, punctuation, spaces], settings: {max_features: 5000}}

arms:
  - name: textbook
    representation: tfidf
    classifier: parzen
    baseline: StreamRandomSampling
    strategy:
      - StreamRandomSampling
      - PeriodicSampling
      - FixedUncertainty
      - VariableUncertainty
      - RandomVariableUncertainty
      - Split
      - StreamProbabilisticAL
      - StreamDensityBasedAL
      - CognitiveDualQueryStrategy
      - CognitiveDualQueryStrategyRan
      - CognitiveDualQueryStrategyFixUn
      - CognitiveDualQueryStrategyVarUn
      - CognitiveDualQueryStrategyRanVarUn
  - name: ours
    classifier: ours
    strategy: [random, default, StreamProbabilisticAL]
