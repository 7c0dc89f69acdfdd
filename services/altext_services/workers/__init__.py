"""The services that run on a bus: producer, learner, oracle and pool job."""
