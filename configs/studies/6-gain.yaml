title: What affects the gain over random
about: >-
  Up to 600 labels are drawn by least confidence and at random, while the split, the balance of the classes, the order
  and the model vary, one at a time. A split such as 10/45/45 gives the shares of the initial labels, the pool and the
  test part. The arms in time order need a source with dates, given with --source.
source: rotten-tomatoes
data: {limit: 3000}
seeds: 5
one_tailed: true

representation: words
classifier: bernoulli-nb
strategy: [random, least-confidence]
initial: 0.1
test: 0.45
batch: 100
rounds: 6

representations:
  words: {use: counts, cleaning: [links, lower-case, symbols, stop-words, lemmas]}

arms:
  - {name: 10/45/45, classifier: [bernoulli-nb, multinomial-nb, logistic, random-forest]}
  - {name: 30/35/35, initial: 0.3, test: 0.35}
  - {name: 50/25/25, initial: 0.5, test: 0.25}
  - {name: balanced classes, balance: balanced}
  - {name: time order, order: time, first_batch: earliest}
  - {name: ours, classifier: ours, strategy: [random, default]}
  - {name: ours in time order, classifier: ours, strategy: [random, default], order: time, first_batch: earliest}
