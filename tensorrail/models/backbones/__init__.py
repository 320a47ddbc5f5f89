"""Classifiers of images on a pretrained backbone."""
