"""The user's network of the stored run `own_network`."""


def small(spec):
    import keras

    screen = keras.Input(spec.observations["screen"].shape, dtype="uint8", name="screen")
    x = keras.layers.Conv2D(2, 3, strides=4, activation="tanh")(keras.layers.Rescaling(1 / 255)(screen))
    x = keras.layers.Dense(4, activation="tanh")(keras.layers.Flatten()(x))
    return keras.Model({"screen": screen}, [keras.layers.Dense(spec.codec.size)(x), keras.layers.Dense(1)(x)])
