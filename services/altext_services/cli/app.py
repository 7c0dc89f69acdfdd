"""The list of commands. Each is imported only when it is called, so that help comes at once."""

from importlib import metadata

from cyclopts import App, Parameter

app = App(
    name="altext",
    help="Classify a stream of text, and pay for few labels.",
    version=lambda: metadata.version("altext"),
    default_parameter=Parameter(negative_iterable=(), negative_none=()),
    suppress_keyboard_interrupt=False,
)

COMMANDS = {
    "demo": "Watch IMDB reviews go through every service. It starts afresh and touches no project.",
    "label": "Label a file in the browser, the most useful reviews first. The same command resumes.",
    "run": "Replay a labelled source through producer, learner and simulated oracle on the bus.",
    "simulate": "Run the same learner with no bus. The same seed gives the same result.",
    "produce": "Send a source's reviews to the bus, from where an earlier producer stopped.",
    "learn": "Predict every review on the bus, ask for labels, and learn from them.",
    "oracle": "Answer queries with a replayed file's own labels, and score the predictions.",
    "web": "Serve the labeling page, the dashboard and the HTTP API for a project on the bus.",
    "pool": "Ask about the most useful reviews on the bus that nobody has been asked about.",
    "status": "Count a project's reviews, predictions, queries, labels and rejects.",
    "inspect": "Show how a source will be read: its columns, its classes, and a few rows.",
    "export": "Write a project's labels, predictions, rejects or model to a file.",
    "predict": "Classify a source with an exported model. It needs no bus.",
    "study": "Compare strategies, representations and classifiers over many seeds, and write a report.",
}
for place, (name, summary) in enumerate(COMMANDS.items()):
    app.command(f"{__package__}.commands:{name}", name=name, help=summary, sort_key=place)
