export const HeatmapView = () => null;
