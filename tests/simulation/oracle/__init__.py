"""Judges the product by the sandbox's ground truth and the simulation's own record. It imports no product code."""


class Violation(AssertionError):
    def __init__(self, promise, detail):
        super().__init__(f"{promise}: {detail}")
        self.promise, self.detail = promise, detail
