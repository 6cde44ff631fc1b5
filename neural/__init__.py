"""Neural models: torch modules, their losses and the training loop.

Everything here works on integer arrays (`batches`); `decoders.ndp` makes them from examples and searches the models.
Equation numbers are those of Chen et al., "Neural Data-to-Text Generation with Dynamic Content Planning".
Shapes: B examples, N cells (the paper's records), M rows (input records), K plan items, T text steps, D the width.
"""
