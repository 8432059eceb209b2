import django.core.validators
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Project',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200)),
                ('slug', models.SlugField(help_text='Names the project in addresses and commands.', unique=True)),
                ('guidelines', models.TextField(blank=True, help_text='Annotators read these on their first visit, and when they change.', max_length=20000)),
                ('suggestion_method', models.CharField(choices=[('none', 'None: search only'), ('rbm', 'Tags that occur together (RBM)'), ('local', 'Tags of nearby images'), ('paper', 'RBM and nearby images, half each'), ('fused', 'Fused: the picture, the answers and nearby images')], default='fused', max_length=20)),
                ('preannotation_method', models.CharField(choices=[('tagprop', 'TagProp'), ('lwtp', 'LWTP'), ('fused', 'Fused')], default='fused', max_length=20, verbose_name='pre-annotation method')),
                ('open_vocabulary', models.BooleanField(default=True, verbose_name='annotators may create tags')),
                ('rbm_threshold', models.PositiveSmallIntegerField(default=5, help_text='A tag enters the RBM once this many images have it.', validators=[django.core.validators.MinValueValidator(1)], verbose_name='RBM threshold')),
                ('feature_set', models.CharField(choices=[('siglip', "SigLIP: much better, and reads the tags' names"), ('classic', 'Classic: colour and texture, with no download')], default='siglip', max_length=20)),
                ('encoder_folder', models.CharField(blank=True, help_text='A folder on the server with a copy of the SigLIP model. Leave this empty to have the model downloaded.', max_length=500, verbose_name='image model folder')),
                ('extractor', models.CharField(blank=True, editable=False, max_length=40)),
                ('feature_length', models.PositiveIntegerField(default=1, editable=False)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
            ],
            options={
                'ordering': ['name'],
            },
        ),
        migrations.CreateModel(
            name='Revision',
            fields=[
                ('project', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, serialize=False, to='projects.project')),
                ('vocabulary', models.BigIntegerField(default=0)),
                ('order', models.BigIntegerField(default=0)),
                ('results', models.BigIntegerField(default=0)),
                ('training', models.BigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name='Invitation',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('digest', models.CharField(editable=False, max_length=64, unique=True)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('role', models.CharField(choices=[('annotator', 'Annotator'), ('reviewer', 'Reviewer'), ('manager', 'Manager')], max_length=20)),
                ('expires_at', models.DateTimeField()),
                ('created_by', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='invitations', to='projects.project')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Tag',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100)),
                ('key', models.TextField(editable=False)),
                ('description', models.CharField(blank=True, max_length=300)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('created_by', models.ForeignKey(editable=False, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='tags', to='projects.project')),
            ],
        ),
        migrations.CreateModel(
            name='Alias',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100)),
                ('key', models.TextField(editable=False)),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='projects.project')),
                ('tag', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='aliases', to='projects.tag')),
            ],
            options={
                'verbose_name_plural': 'aliases',
            },
        ),
        migrations.CreateModel(
            name='Membership',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('role', models.CharField(choices=[('annotator', 'Annotator'), ('reviewer', 'Reviewer'), ('manager', 'Manager')], default='annotator', max_length=20)),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='memberships', to=settings.AUTH_USER_MODEL)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='memberships', to='projects.project')),
            ],
            options={
                'verbose_name': 'member',
                'constraints': [models.UniqueConstraint(fields=('project', 'user'), name='one_role_each')],
            },
        ),
        migrations.AddConstraint(
            model_name='tag',
            constraint=models.UniqueConstraint(fields=('project', 'key'), name='one_tag_a_name'),
        ),
        migrations.AddConstraint(
            model_name='alias',
            constraint=models.UniqueConstraint(fields=('project', 'key'), name='one_alias_a_name'),
        ),
    ]
