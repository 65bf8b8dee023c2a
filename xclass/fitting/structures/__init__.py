"""The parts of the residual covariance R: variance functions and correlation structures."""
