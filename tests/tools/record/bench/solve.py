# SPDX-License-Identifier: BSD-3-Clause
# A program to be profiled. Its imports and its callbacks from numpy make deep native stacks.
import numpy

random = numpy.random.default_rng(1)
for _ in range(6):
    matrix = random.random((200, 200))
    numpy.linalg.solve(matrix @ matrix.T, matrix)
    numpy.fft.fft2(matrix)
    numpy.apply_along_axis(lambda row: numpy.percentile(row, 90), 0, matrix)
    numpy.vectorize(lambda x: round(x, 2))(matrix)
