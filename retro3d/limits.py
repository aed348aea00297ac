"""These are the limits on input. Anything larger is refused before memory is allocated."""

FRAME_WIDTH = 7680
FRAME_HEIGHT = 4320
MAP_SIDE = 4096  # of a square map
MAP_CELLS = MAP_SIDE * MAP_SIDE
LONGEST_MAP_SIDE = 16_382  # the raycaster packs a coordinate into 14 bits
LIGHT_RADIUS = 16  # cells
SMALLEST_MAZE_SIDE = 5
IMAGE_SIDE = 8192
# This limits the texture files of all maps in a game together, and also one map's drawn textures.
MAP_TEXELS = 2 * IMAGE_SIDE * IMAGE_SIDE
MODEL_TRIANGLES = 4_000_000
MODEL_PARTS = 100_000  # primitives in a glTF scene, counting every copy
MODEL_NUMBERS = 200_000_000  # in the arrays that a glTF file unpacks to
MODEL_BYTES = 256 * 2**20
MODEL_TEXT_BYTES = 192 * 2**20  # of an OBJ, STL or PLY file
ENEMIES = 100_000  # and barrels, in one level
AIRCRAFT = 1_000_000
TOWERS = 10_000
BIRDS = 1_000_000
TEXT_FILE_BYTES = 64 * 2**20
IMAGE_FILE_BYTES = 256 * 2**20
RASTER_SIDE = 32_768  # of a file that GDAL reads; past IMAGE_SIDE, it is averaged down
RASTER_FILE_BYTES = 2**30  # also once it is unpacked from an archive
RASTER_BLOCK_BYTES = 640 * 2**20  # of one strip or tile, which GDAL unpacks whole
HEIGHTMAP_FILES = 256
SOUND_FILE_BYTES = 128 * 2**20
SAMPLE_RATES = (1000, 384_000)
SAVED_SOUND_HOURS = 6  # a WAV file ends at 4 GB
RECORDING_BYTES = 128 * 2**20
RECORDED_FILES = 1000
RECORDED_FILE_BYTES = 2**20  # once parsed; a recording holds only the hash of a larger file
RECORDED_BYTES = 64 * 2**20  # the same, for all the files that a run starts with
MAX_STEPS = 2**31  # in one call of the API, and in one span of a recording's input
SEED = 2**32 - 1
STEP_SECONDS = 3600.0  # the longest `dt` of one update
