title: A pool of IMDB reviews
about: >-
  The pool exercise of Shahedi and Giachanou's Utrecht Summer School practical: logistic regression on TF-IDF starts
  from 10 random labels and picks 10 more in each round by entropy, up to 100. Ours gets the same first labels.
source: imdb
data: {limit: 10000}
seeds: 5
target: 0.85

initial: 10
batch: 10
rounds: 9

representations:
  tfidf: {use: tfidf, cleaning: [lower-case, punctuation, spaces], settings: {max_features: 5000}}

arms:
  - {name: textbook, representation: tfidf, classifier: logistic, strategy: [random, entropy]}
  - {name: textbook with every label, representation: tfidf, classifier: logistic, initial: all}
  - {name: ours, classifier: ours, strategy: [random, default]}
