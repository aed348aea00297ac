"""Tell PyInstaller about rasterio's data, and the modules that its compiled code imports."""

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

hiddenimports = collect_submodules("rasterio", lambda name: not name.startswith("rasterio.rio"))
hiddenimports += collect_submodules("attr") + collect_submodules("attrs")  # They import lazily.
datas = collect_data_files("rasterio", includes=["gdal_data", "proj_data"])
