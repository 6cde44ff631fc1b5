"""Grammar models: the hypergraph engine, the alignment grammar, language models, phrase rules and plan grammars."""
