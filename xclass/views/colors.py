"""The colors of every figure, as drawn on a light page. `figures.css` adapts them to a dark one."""

# Okabe and Ito's palette, which color-blind readers can tell apart.
BLUE, ORANGE, GREEN, RED, PURPLE, SKY = PALETTE = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9")
GRAY, INK = "#9a9a9a", "#222222"
