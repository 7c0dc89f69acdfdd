"""The loops that run over every gram of every review, compiled. NumPy needs several passes for each."""

import numpy as np

from altext.arrays import TINY, Floats, Ints
from altext.speed import compiled


@compiled("(i4[::1], i4[::1], i4[::1], f4[::1])")
def tf_idf(grams: Ints, bounds: Ints, numbers: Ints, idf: Floats) -> tuple[Floats, Ints, Ints]:
    """CSR data, indices and row bounds, at unit length. `numbers` are those of `GramColumns`."""
    values, kept, kept_bounds = np.empty(len(grams), np.float32), np.empty_like(grams), np.zeros_like(bounds)
    count = np.uint64(0)
    for row in range(len(bounds) - 1):
        start, squares = count, np.float32(0)
        # Gathering first, with no branch, lets the processor overlap its trips to memory.
        for position in range(np.uint64(bounds[row]), np.uint64(bounds[row + 1])):
            kept[count] = number = numbers[np.uint32(min(grams[position], len(numbers) - 1))]
            count += np.uint64(number >= 0)
        for position in range(start, count):
            values[position] = value = idf[np.uint32(kept[position])]
            squares += value * value
        values[start:count] *= np.float32(1 / (np.sqrt(squares) + TINY))
        kept_bounds[row + 1] = count
    return values[:count], kept[:count], kept_bounds


@compiled("(f4[::1], i4[::1], i4[::1], i4[::1], f4[:, ::1])")
def multiply(values: Floats, grams: Ints, bounds: Ints, numbers: Ints, weights: Floats) -> Floats:
    """CSR rows times `weights`, which has a row for each of the `GramColumns` with these `numbers`."""
    products = np.zeros((len(bounds) - 1, weights.shape[1]), np.float32)
    last, beyond = weights.shape[1] - 1, len(numbers) - 1
    found, found_values = np.empty(len(grams) + 1, np.uint32), np.empty(len(grams) + 1, np.float32)
    for row in range(len(bounds) - 1):
        count = np.uint64(0)
        for position in range(np.uint64(bounds[row]), np.uint64(bounds[row + 1])):
            number = numbers[np.uint32(min(grams[position], beyond))]
            found[count], found_values[count] = number, values[position]
            count += np.uint64(number >= 0)
        # Four columns at a time share each trip. Past the last column, that one is simply done again.
        for first in range(0, last + 1, 4):
            second, third, fourth = min(first + 1, last), min(first + 2, last), min(first + 3, last)
            a = b = c = d = np.float32(0)
            for position in range(count):
                value, found_row = found_values[position], found[position]
                a += value * weights[found_row, np.uint32(first)]
                b += value * weights[found_row, np.uint32(second)]
                c += value * weights[found_row, np.uint32(third)]
                d += value * weights[found_row, np.uint32(fourth)]
            totals = products[row]
            totals[first], totals[second], totals[third], totals[fourth] = a, b, c, d
    return products


@compiled("(i4[::1], f4[::1])")
def count(grams: Ints, counts: Floats) -> None:
    for gram in grams:
        counts[np.uint32(gram)] += 1


@compiled("(i4[::1], i4[::1], i8[::1], f4[::1], f4[:, ::1])")
def add_counts(columns: Ints, bounds: Ints, labels: Ints, amounts: Floats, counts: Floats) -> None:
    """Add each CSR row's amount to its label's count of each of its columns, as far as `counts` has them."""
    for row in range(len(bounds) - 1):
        label, amount = labels[row], amounts[row]
        for column in columns[bounds[row] : bounds[row + 1]]:
            if column < len(counts):
                counts[np.uint32(column), label] += amount
