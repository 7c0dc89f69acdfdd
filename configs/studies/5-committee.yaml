title: Committees against posterior probability
about: >-
  Does a committee of five classifiers pick better than one classifier's own probabilities? The published study used
  tweets that are not public. For three classes, give a file such as the US airline tweets with --source.
source: rotten-tomatoes
data: {limit: 3000}
seeds: 5
one_tailed: true

test: 0.45
initial: 0.1
batch: 150
rounds: 2
representation: [words, tfidf]

representations:
  words: {use: counts, cleaning: &cleaning [links, lower-case, symbols, stop-words, lemmas]}
  tfidf: {use: tfidf, cleaning: *cleaning}
strategies:
  mean-entropy: {use: committee-mean-entropy, committee: &committee [svc, knn, tree, random-forest, adaboost]}
  kl-divergence: {use: committee-kl, committee: *committee}

arms:
  - name: posterior
    classifier: [bernoulli-nb, multinomial-nb, random-forest, l1-logistic, logistic]
    strategy: [random, least-confidence, margin, entropy]
  - name: committee
    classifier: logistic
    strategy: [random, mean-entropy, kl-divergence]
  - name: ours
    classifier: ours
    strategy: [random, default]
