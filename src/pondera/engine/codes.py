"""The layout of the integer arrays that pass between the engine's kernels."""

# A variable's part in a query, as bits.
OBSERVED = 1  # its value is given, and is sliced out of every factor
SET = 2  # also observed, but by intervention: its own factor is cut
WEIGHED = 4  # it has a likelihood
OPTIONAL = 8  # in a batch, given in some rows and blank (-1) in others
TARGET = 16  # its marginal is wanted
KEPT = 32  # it is an axis of the joint table that is wanted
MAXIMISED = 64  # its most probable value is wanted

# What to do with the parts of a network that are separated from all that is wanted.
SKIP_SEPARATED = 0
VERIFY_SEPARATED = 1  # evaluate those that hold a zero, as they may be impossible
EVALUATE_SEPARATED = 2  # evaluate all, for the probability of the evidence

# Columns of a network's `factors`.
FIRST, LAST = 0, 1  # its variables, outermost first, are scopes[FIRST:LAST]
HEAD = 2  # the variable whose distribution it is, or UTILITY
ADDRESS = 3  # of its first cell
POSITIVE = 4  # 1 if it has no zero
UTILITY = -1

# Columns of a contraction tree's `nodes`, after FIRST and LAST. Node 0 is the number 1.
KIND = 2
LEFT, RIGHT = 3, 4  # the nodes that a product multiplies
SOURCE = 5  # the factor of a table; the variable of the other leaves and of a maximum
PARENT = 6  # or 0
CELLS = 7
NODE_COLUMNS = 8
# Kinds of node.
TABLE, SLICE, LIKELIHOOD, INDICATOR, MARGINAL, SUM_PRODUCT, MAX_PRODUCT = range(1, 8)

# Each node has up to three tensors over its variables; tensor = 3 * node + one of these.
VALUE = 0
ADJOINT = 1  # the product of everything outside the node
EXPECTATION = 2  # the value times the sum of the utilities inside the node

# Columns of `steps`. Z, X, Y and GUARD are tensors in a schedule, and addresses in a program.
OPERATION = 0
Z, X, Y = 1, 2, 3  # z += x * y
GUARD = 4  # where this tensor is 0, z is never used; 0 if there is none
CLEARS = 5  # 1 if z starts at 0
VARIABLE = 6
LOOP = 7
# The step's rows of `axes`: from each of these columns up to the next.
INNER, MIDDLE, OUTER, BLOCKS, FIXED, END = 8, 9, 10, 11, 12, 13
SIZE = 14  # cells of z; for a total or an output, of x in one row
WORK = 15  # multiplications
STEP_COLUMNS = 16

# Operations.
CONTRACT = 0  # z += x * y, summed over the variables that z lacks
MAXIMISE = 1  # the same with max for +
GATHER = 2  # z = x at the observed values
INDICATE = 3  # z = 1 where it agrees with VARIABLE's value or that is blank
TOTAL = 4  # check the sum of x, and if VARIABLE is 1 add its log to that of the evidence
OUTPUT = 5  # out[z:] = x / sum(y)
TRACE = 6  # set VARIABLE to the value that maximises x * y

# Innermost loops. A run is contiguous; the others follow a table of offsets.
SCALED_RUN = 0  # z[i] += x[i] * y
DOT_RUN = 1  # z += x[i] * y[i]
PRODUCT_RUN = 2  # z[i] += x[i] * y[i]
SCALED, DOT, PRODUCT = 3, 4, 5
TILE = 256  # most entries in a table of offsets, unless one axis alone is longer

# Columns of `axes`: LENGTH, then the strides Z, X and Y. A fixed axis has its variable first.
LENGTH = 0
