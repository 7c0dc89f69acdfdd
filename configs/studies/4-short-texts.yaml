title: "Short texts: first batches and stopping rules"
about: >-
  After an example of small-text's. Rotten Tomatoes sentences, 200 initial labels, then 10 rounds of 100. Four ways to
  draw the first batch are compared, and four rules say when to stop.
source: rotten-tomatoes
seeds: 3
target: 0.65

initial: 200
batch: 100
rounds: 10
first_batch: [random, stratified, balanced, diverse]
compare: first_batch
stopping:
  800 labels: {use: labels, settings: {threshold: 800}}
  stable predictions: kappa
  change in classification: change
  overall uncertainty: uncertainty

arms:
  - {name: textbook, representation: tfidf, classifier: logistic, strategy: entropy}
  - {name: ours, classifier: ours, strategy: default, first_batch: [random, diverse]}
