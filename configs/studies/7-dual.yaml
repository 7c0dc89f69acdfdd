title: "DUAL: density first, then uncertainty"
about: >-
  The strategy of Donmez, Carbonell and Bennett (2007), as in scikit-activeml's example. It weighs uncertainty by
  density until the best score stops rising, and then mixes the two. On texts, the density is that of five principal
  components, scaled to a peak of 1.
source: rotten-tomatoes
data: {limit: 3000}
seeds: 3
target: 0.7

initial: 0
batch: 20
rounds: 10

animation:
  centres: [[0, 1], [-3, 0.5], [-1, -1], [2, 1], [1, -0.5]]
  points: 400
  spread: 0.7
  test: 0.25
  components: 5
  queries: 20

arms:
  - {name: textbook, representation: tfidf, classifier: logistic, strategy: [random, least-confidence, dual]}
  - {name: ours, classifier: ours, strategy: [random, dual, default]}
