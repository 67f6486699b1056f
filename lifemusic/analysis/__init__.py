"""Looking ahead and searching: forecasts, metrics and the discovery of seeds."""
