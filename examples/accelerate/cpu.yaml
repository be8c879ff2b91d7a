# Two CPU processes on one machine:
#   ACCELERATE_USE_CPU=true accelerate launch --config_file examples/accelerate/cpu.yaml -m modeling_spare ...
# MULTI_GPU is the type that starts several processes. With MULTI_CPU and no MPI, Accelerate starts only one.
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
num_machines: 1
num_processes: 2
main_process_ip: 127.0.0.1
