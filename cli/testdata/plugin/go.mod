module example.com/plugin

go 1.26.0

require example.com/ssvr.git v0.0.0

replace example.com/ssvr.git => ../../..
