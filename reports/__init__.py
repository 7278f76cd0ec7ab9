"""The results document and its views. A view computes no statistic."""
