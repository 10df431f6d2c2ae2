"""The Explain page: the pipeline opened up. `lab` computes, and the rest draws."""
