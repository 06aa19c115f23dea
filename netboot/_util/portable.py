"""Pickling for objects that hold terms, whose functions the standard pickler refuses."""

import pickle


class Portable:
    """A mixin that pickles an object's attributes with cloudpickle, which can handle lambdas."""

    def __getstate__(self) -> bytes:
        import cloudpickle

        return cloudpickle.dumps(vars(self))

    def __setstate__(self, state: bytes) -> None:
        vars(self).update(pickle.loads(state))
