# A pipeline that superargs has no way of seeing.
tee /dev/null | server
