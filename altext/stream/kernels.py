"""The loops that run over every gram of every review, compiled. NumPy needs several passes for each."""

import numpy as np

from altext.arrays import TINY, Floats, Ints
from altext.speed import compiled

# A float64 holds the product of this many counts, and one logarithm then serves them all.
RUN = 24
# A look-up is several times faster than a logarithm. Fading keeps frequencies within this table.
LOG_OF_ONE_MORE = np.log1p(np.arange(2**15, dtype=np.float32))


@compiled("(i4[::1], i4[::1], f4[::1], f8, f4)")
def tf_idf(
    grams: Ints, bounds: Ints, frequency: Floats, reviews: float, least: float
) -> tuple[Floats, Ints, Ints]:
    """CSR data, indices and row bounds, at unit length, of the grams that more than `least` reviews hold."""
    values, kept, kept_bounds = np.empty(len(grams), np.float32), np.empty_like(grams), np.zeros_like(bounds)
    count, everywhere = np.uint64(0), np.float32(np.log(reviews + 1))
    for row in range(len(bounds) - 1):
        start = count
        for gram in grams[bounds[row] : bounds[row + 1]]:
            holders = frequency[np.uint32(gram)]
            kept[count] = gram
            values[count] = everywhere - LOG_OF_ONE_MORE[np.uint32(min(holders, len(LOG_OF_ONE_MORE) - 1))]
            count += np.uint64(holders > least)
        squares = np.float32(0)
        for value in values[start:count]:
            squares += value * value
        values[start:count] *= np.float32(1 / (np.sqrt(squares) + TINY))
        kept_bounds[row + 1] = count
    return values[:count], kept[:count], kept_bounds


@compiled("(f4[::1], i4[::1], i4[::1], i4[::1], f4[:, ::1])")
def multiply(values: Floats, grams: Ints, bounds: Ints, numbers: Ints, weights: Floats) -> Floats:
    """CSR rows times `weights`, where `numbers` gives each gram's row of weights, or -1 for none."""
    products = np.zeros((len(bounds) - 1, weights.shape[1]), np.float32)
    found, found_values = np.empty(len(grams) + 1, np.uint32), np.empty(len(grams) + 1, np.float32)
    for row in range(len(bounds) - 1):
        # Gathering first, with no branch, lets the processor overlap its trips to memory.
        count = np.uint64(0)
        for position in range(np.uint64(bounds[row]), np.uint64(bounds[row + 1])):
            number = numbers[np.uint32(grams[position])]
            found[count], found_values[count] = number, values[position]
            count += np.uint64(number >= 0)
        for column in range(np.uint64(weights.shape[1])):
            total = np.float32(0)
            for position in range(count):
                total += found_values[position] * weights[found[position], column]
            products[row, column] = total
    return products


@compiled("(i4[::1], i4[::1], f4[:, ::1], f4[::1], f4)")
def sum_log_counts(grams: Ints, bounds: Ints, counts: Floats, factors: Floats, smoothing: float) -> Floats:
    """For each review and class, the sum over its grams of log(count * factor + smoothing)."""
    mask, classes = counts.shape[1] - 1, len(counts)
    sums = np.zeros((len(bounds) - 1, classes), np.float32)
    for label in range(classes):
        row_counts, factor = counts[label], factors[label]
        for row in range(len(bounds) - 1):
            for start in range(bounds[row], bounds[row + 1], RUN):
                product = 1.0
                for gram in grams[start : min(start + RUN, bounds[row + 1])]:
                    product *= row_counts[np.uint32(gram & mask)] * factor + smoothing
                sums[row, label] += np.log(product)
    return sums


@compiled("(i4[::1], i4[::1], f4[:, ::1], i8[::1], f4[::1])")
def add_counts(grams: Ints, bounds: Ints, counts: Floats, labels: Ints, amounts: Floats) -> None:
    """Add each review's amount to its label's count of each of its grams."""
    mask = counts.shape[1] - 1
    for row in range(len(bounds) - 1):
        row_counts, amount = counts[labels[row]], amounts[row]
        for gram in grams[bounds[row] : bounds[row + 1]]:
            row_counts[gram & mask] += amount
