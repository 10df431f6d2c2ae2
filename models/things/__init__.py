"""The two small fits that solid things need beside the pretrained backbone."""
