package backends

// Fit is the line through two timings.
var Fit = fit
