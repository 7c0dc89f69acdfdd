# altext run imdb --config configs/example.yaml
# Every flag can be set here, and one file can serve all the commands. See docs/settings.md.
project: films
budget: 0.05
close_read: 0.1
classes: [negative, positive]
class_descriptions:
  negative: A dull film that I regret watching.
  positive: A wonderful film that I loved.
