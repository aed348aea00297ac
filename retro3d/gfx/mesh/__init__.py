"""The triangle rasterizer has these stages, which docs/how-it-works/triangles.md explains.

    draw, commands     Check a call, and record it in the frame's list of draws.
    culling            List the clusters of faces that are in view, from near to far.
    pipeline           Go through that list once for each band of rows, with the stages below.
    vertices           Project and light a cluster's vertices.
    assembly           Drop back faces, and list the triangles that remain. Some need `clipping`.
    setup              Find each triangle's edges, and the gradients of its varyings.
    spans              Walk down the edges, and cut each row's span into short pieces.
    fragments          Test depth, run the two stages below, and merge colors into the frame.
    interpolation      Find each fragment's varyings: its color and its texture coordinates.
    shading            Turn a fragment's varyings into its final color.

`mesh`, `clusters`, `texture` and `environment` lay out the data that the stages read.
"""
