"""Everything that draws: figures, explorers and cards."""
