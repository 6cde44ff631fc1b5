"""Neural models: torch modules, their losses and the training loop."""
