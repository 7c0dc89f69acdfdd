title: Five annotators who make mistakes
about: >-
  The third exercise of Shahedi and Giachanou's Utrecht Summer School practical. Five annotators err with chances from
  0 to 0.3. After 50 true labels, each round buys 100 votes. The textbook asks three annotators about each review and
  takes the majority; ours asks again only where a label is in doubt, and weighs the votes by Dawid-Skene.
source: imdb
data: {limit: 10000}
seeds: 3
target: 0.85

initial: 50
batch: 100
rounds: 10
annotators: 5
noise: 0.3
votes: 3

representations:
  tfidf: {use: tfidf, cleaning: [lower-case, punctuation, spaces], settings: {max_features: 5000}}
strategies:
  probabilistic: {use: probabilistic, settings: {prior: 0.001}}

arms:
  - name: textbook
    representation: tfidf
    classifier: parzen
    strategy: [random, probabilistic]
    voting: wrapper
    combine: majority
  - {name: "ours, three votes each", classifier: ours, strategy: default, voting: fixed, combine: majority}
  - {name: ours, classifier: ours, strategy: default, voting: adaptive, combine: dawid-skene}
