"""What differs between regression, classification and forecasting once TensorFlow is involved."""
