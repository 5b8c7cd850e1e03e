package protect

import "io/fs"

// hasOtherNames is false because Windows tells that only of an open file.
func hasOtherNames(fs.FileInfo) bool { return false }
