"""A Keras model of your own: the 64 pixel columns as an image, with augmentation and batch normalization."""

import keras
from keras import layers


def build(input_shape: tuple[int, ...], outputs: int, filters: int = 32) -> keras.Model:
    inputs = keras.Input(input_shape)
    values = layers.Reshape((8, 8, 1))(inputs)
    values = layers.GaussianNoise(1.0)(values)  # Of 16 gray levels, and in training alone.
    for width in (filters, 2 * filters):
        values = layers.Conv2D(width, 3, padding="same", use_bias=False)(values)
        values = layers.BatchNormalization(momentum=0.9)(values)
        values = layers.MaxPooling2D()(layers.ReLU()(values))
    values = layers.Dropout(0.3)(layers.Flatten()(values))
    return keras.Model(inputs, layers.Dense(outputs)(values))
