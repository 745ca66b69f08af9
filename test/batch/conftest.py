import os

# Ray reads this when it is imported. Without it, it takes 127.0.0.1 to mean this machine's outer
# address, and could not join the clusters that the tests start on loopback.
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
