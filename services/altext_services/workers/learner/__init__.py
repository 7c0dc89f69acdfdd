"""The learner as a service: a loop that joins the library's learner to the bus."""
