# What `make bench` installs into .peers, apart from the product's own environment.
name: hnfalab-peers
channels:
  - conda-forge
dependencies:
  - python=3.12
  - arviz=1.3
  - bayespy=0.5.26
  - jax=0.10
  - numpyro=0.21
  - pandas
  - scikit-learn
  - scipy
