"""The pool job: a batch consumer of `reviews` that writes to `queries`."""
